- name: Install a JDK, Spark and Hadoop, and start nothing
  hosts: all
  become: true
  strategy: free
  vars:
    master: master
    runtimes: [jdk, spark, hadoop]
  tasks:
    - name: Create the accounts
      ansible.builtin.user: {name: "{{ item }}", system: true, create_home: false}
      loop: [hdfs, spark]

    - name: Create the folders
      ansible.builtin.file: {path: /opt/stack/conf, state: directory, mode: "0755"}

    - name: Copy the archives
      ansible.builtin.copy: {src: "{{ tarballs }}/{{ item }}.tar.gz", dest: /opt/stack/, mode: "0644"}
      loop: "{{ runtimes }}"
      register: copied

    - name: Check those that are new
      ansible.builtin.command: {cmd: sha256sum --check, chdir: /opt/stack, stdin: "{{ lookup('file', tarballs + '/SHA256SUMS') }}"}
      when: copied.changed

    - name: Unpack them
      ansible.builtin.unarchive: {src: "/opt/stack/{{ item }}.tar.gz", dest: /opt/stack, remote_src: true, creates: "/opt/stack/{{ item }}"}
      loop: "{{ runtimes }}"

    - name: Write the configs and units
      ansible.builtin.template: {src: "{{ item }}", dest: "/opt/stack/conf/{{ item | basename | splitext | first }}", mode: "0644"}
      with_fileglob: templates/*.j2
      register: written

    - name: Enable the units
      ansible.builtin.shell: systemctl enable /opt/stack/conf/*.service
      when: written.changed
